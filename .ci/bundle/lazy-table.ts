/**
 * Gives a table that can only be looked up, by `Object.hasOwn` and by name. A call needs few of its names, so it parses
 * only the entries that begin with the same letter as one of those.
 */
export function tableOf(texts: Record<string, string>): object {
  const parsed: Record<string, object> = {};
  const around = (name: string): object => {
    const letter = name.charAt(0);
    return (parsed[letter] ??= JSON.parse(texts[letter] ?? "{}") as object);
  };
  const traps: ProxyHandler<object> = {
    get: (_, name: string) => Reflect.get(around(name), name) as unknown,
    getOwnPropertyDescriptor: (_, name: string) => Reflect.getOwnPropertyDescriptor(around(name), name),
    has: refuse,
    ownKeys: refuse,
  };
  return new Proxy({}, traps);
}

function refuse(): never {
  throw new Error("In the hook, a table can only be looked up.");
}
