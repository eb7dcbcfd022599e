import { useRef, useState } from "preact/hooks";

/** State that belongs to one thing, such as a list. It starts anew whenever the key changes, also to an earlier one. */
export function useStateOf<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [, redraw] = useState({});
  const held = useRef({ key, value: initial });
  if (held.current.key !== key) held.current = { key, value: initial };
  const own = held.current;
  const set = (value: Value): void => {
    own.value = value;
    redraw({});
  };
  return [own.value, set];
}
