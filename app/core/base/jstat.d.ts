declare module "jstat" {
  const jStat: {
    betaln(alpha: number, beta: number): number;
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
