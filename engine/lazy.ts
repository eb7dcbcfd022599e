import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

export function once<Result>(make: () => Result): () => Result {
  let made: { result: Result } | undefined;
  return () => (made ??= { result: make() }).result;
}

/** A package that is loaded when first used, so that runs which do not need it start sooner. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller names the package's type
export function lazyPackage<Package>(name: string): () => Package {
  return once(() => require(name) as Package);
}

/** A function of a string that remembers its results. For compiling the few expressions of a rule file. */
export function memoize<Result>(compute: (key: string) => Result, most = 2000): (key: string) => Result {
  const results = new Map<string, Result>();
  return (key) => {
    if (results.has(key)) return results.get(key) as Result;
    if (results.size >= most) results.clear();
    const result = compute(key);
    results.set(key, result);
    return result;
  };
}
