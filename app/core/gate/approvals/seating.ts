/**
 * Fills as many seats as can be filled, each by a different person: a maximum bipartite matching.
 * Taking the first who fits is not enough, since they may be the only one who fits a later seat.
 */
export function fillSeats<S, P>(
  seats: readonly S[],
  people: readonly P[],
  fits: (person: P, seat: S) => boolean,
): (P | undefined)[] {
  const seated = new Map<P, number>();
  const fill = (index: number, tried: Set<P>): boolean =>
    people.some((person) => {
      if (tried.has(person) || !fits(person, seats[index] as S)) return false;
      tried.add(person);
      const held = seated.get(person);
      if (held !== undefined && !fill(held, tried)) return false;
      seated.set(person, index);
      return true;
    });
  for (const index of seats.keys()) fill(index, new Set());
  return [...seats.keys()].map((index) => people.find((person) => seated.get(person) === index));
}
