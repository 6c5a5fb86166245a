// Preloaded into child processes, so that tests can move time without a switch in the product.
const RealDate = Date;
const offset = RealDate.parse(process.env.TEST_NOW) - RealDate.now();

globalThis.Date = class extends RealDate {
  constructor(...args) {
    super(...(args.length > 0 ? args : [RealDate.now() + offset]));
  }

  static now() {
    return RealDate.now() + offset;
  }
};
