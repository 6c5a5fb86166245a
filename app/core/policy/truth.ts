/** Three-valued logic, ordered so that "and" is the lesser and "or" the greater. */
export const NO = 0;
export const MAYBE = 1;
export const YES = 2;

export type Truth = typeof NO | typeof MAYBE | typeof YES;

export const and = (a: Truth, b: Truth): Truth => (a < b ? a : b);
export const or = (a: Truth, b: Truth): Truth => (a > b ? a : b);
export const not = (a: Truth): Truth => (YES - a) as Truth;
export const truthOf = (holds: boolean): Truth => (holds ? YES : NO);
