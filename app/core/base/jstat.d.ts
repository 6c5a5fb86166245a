declare module "jstat" {
  const jStat: {
    beta: {
      cdf(x: number, alpha: number, beta: number): number;
      inv(probability: number, alpha: number, beta: number): number;
    };
    studentt: {
      cdf(x: number, freedom: number): number;
      inv(probability: number, freedom: number): number;
    };
  };
  export default jStat;
}
