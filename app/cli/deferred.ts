/** An action whose code is loaded when it is run. */
export function deferred<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (...values: never[]) => Promise<void>>>,
  name: Name,
): (...values: unknown[]) => Promise<void> {
  return async (...values) => (await load())[name](...(values as never[]));
}
