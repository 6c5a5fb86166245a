/** An executable criterion: every clause must hold of a result's measures. */
export type Criterion = readonly CriterionClause[];

export interface CriterionClause {
  measure: string;
  is: ">=" | "<=";
  bound: number;
}

export type Measures = Record<string, number>;

export function accepts(criterion: Criterion, result: Measures): boolean {
  return criterion.every(({ measure, is, bound }) => {
    const value = result[measure] ?? NaN;
    return is === ">=" ? value >= bound : value <= bound;
  });
}

/** Returns the clause that holds of exactly the whole numbers of which this one does not. */
export function negated({ measure, is, bound }: CriterionClause): CriterionClause {
  return is === ">=" ? { measure, is: "<=", bound: bound - 1 } : { measure, is: ">=", bound: bound + 1 };
}

export function renderCriterion(criterion: Criterion): string {
  return `Accept when ${criterion.map(({ measure, is, bound }) => `${measure} ${is} ${bound}`).join(" and ")}.`;
}

/** Reads back only what `renderCriterion` writes. The scorer never parses a proposal: it scores decisions. */
export function parseCriterion(text: string): Criterion | undefined {
  const clauses = /^Accept when (.+)\.$/.exec(text)?.[1]?.split(" and ") ?? [];
  const parsed = clauses.flatMap((clause): CriterionClause[] => {
    const [, measure, is, bound] = /^(\w+) ([<>]=) (-?\d+)$/.exec(clause) ?? [];
    return measure ? [{ measure, is: is as CriterionClause["is"], bound: Number(bound) }] : [];
  });
  return parsed.length > 0 && parsed.length === clauses.length ? parsed : undefined;
}
