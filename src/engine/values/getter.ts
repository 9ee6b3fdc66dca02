const shared = new Map<string, readonly [slot: symbol, PropertyDescriptor]>();

function share(key: string): readonly [symbol, PropertyDescriptor] {
  const slot = Symbol(key);
  function get(this: Record<symbol, () => unknown>): unknown {
    return this[slot]!();
  }
  return [slot, { get, enumerable: true, configurable: true }];
}

/**
 * Gives `owner` a getter, as `{ get key() {…} }` would. V8 keeps each distinct getter among its old objects,
 * and with it all that the getter can reach. So owners share one, and a set of fakes can die young.
 */
export function withGetter<Owner extends object, Key extends string, Value>(
  owner: Owner,
  key: Key,
  read: () => Value,
): Owner & { readonly [Name in Key]: Value } {
  const [slot, getter] = shared.get(key) ?? shared.set(key, share(key)).get(key)!;
  Object.defineProperty(owner, slot, { value: read });
  return Object.defineProperty(owner, key, getter) as Owner & Record<Key, Value>;
}
