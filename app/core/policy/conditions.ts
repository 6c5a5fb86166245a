import { and, NO, type Truth, YES } from "./truth.ts";

/** A test for every field of a compiled matcher, so that none can be compiled and then ignored. */
export type FieldTests<Fields, Target> = {
  [Field in keyof Fields]: (value: Fields[Field], target: Target) => Truth;
};

/** Makes a function that lists which of the table's fields a matcher has, in the table's order. Most have one or two. */
export function fieldsAmong<Fields extends object, Target>(
  tests: FieldTests<Fields, Target>,
): (matcher: Partial<Fields>) => readonly (keyof Fields)[] {
  const all = Object.keys(tests) as (keyof Fields)[];
  const known = new WeakMap<object, (keyof Fields)[]>();
  return (matcher) => {
    let fields = known.get(matcher);
    if (!fields) known.set(matcher, (fields = all.filter((field) => matcher[field] !== undefined)));
    return fields;
  };
}

/** Makes a function that says whether all the fields of a matcher hold. It tests them in the table's order. */
export function allOf<Fields extends object, Target>(
  tests: FieldTests<Fields, Target>,
  fieldsOf = fieldsAmong(tests),
): (matcher: Partial<Fields>, target: Target) => Truth {
  return (matcher, target) => {
    let truth: Truth = YES;
    for (const field of fieldsOf(matcher)) {
      truth = and(truth, tests[field](matcher[field] as Fields[typeof field], target));
      if (truth === NO) break;
    }
    return truth;
  };
}
