/** Remembers a function of a language or a script. Pages name their own language, so the number of keys is bounded. */
export function cached<Result>(make: (key: string) => Result): (key: string) => Result {
  const results = new Map<string, Result>();
  return (key) => {
    if (results.size > 500) results.clear();
    if (!results.has(key)) results.set(key, make(key));
    return results.get(key) as Result;
  };
}
