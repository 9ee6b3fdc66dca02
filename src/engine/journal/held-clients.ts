// Collections and plain data in a port, which may hold a client at any depth.
import { types } from "node:util";
import { hasBehaviour } from "../../scope/context-port.js";
import { isPlainObject, isPlainPromise } from "../values/objects.js";
import { memberName } from "./forwarding.js";

type Container = unknown[] | Map<unknown, unknown> | Set<unknown> | Record<string, unknown>;

const isCollection = (value: unknown): value is Exclude<Container, Record<string, unknown>> =>
  Array.isArray(value) || types.isMap(value) || types.isSet(value);

/** Whether it holds things, and does nothing itself. A literal in a literal was searched with its `owner`. */
export function isContainer(value: unknown, owner: Container = []): value is Container {
  if (isCollection(value)) return true;
  return isPlainObject(value) && !types.isProxy(value) && !(isCollection(owner) && hasBehaviour(value));
}

/** A promise counts, since it may give one. */
const isClient = (value: unknown): boolean => hasBehaviour(value) || isPlainPromise(value);

const itemsOf = (container: Container): Iterable<unknown> =>
  isCollection(container) ? container.values() : Object.values(container);

/** The containers in `root`, itself included, from which a client can be reached. */
export function holdersIn(root: Container): Set<Container> {
  const owners = new Map<Container, Container[]>([[root, []]]);
  const holders = new Set<Container>();
  for (const container of owners.keys())
    for (const item of itemsOf(container)) {
      if (!isContainer(item, container)) {
        if (isClient(item)) holders.add(container);
      } else if (!owners.get(item)?.push(container)) owners.set(item, [container]);
    }
  for (const holder of holders) for (const owner of owners.get(holder)!) holders.add(owner);
  return holders;
}

function emptyLike(container: Container): Container {
  if (types.isMap(container)) return new Map();
  if (types.isSet(container)) return new Set();
  return Array.isArray(container) ? [] : (Object.create(Object.getPrototypeOf(container)) as Container);
}

/** `root`, with what `replace` gives for each client. Only the containers that lead to one are copied. */
export function replaceClients(
  root: Container,
  rootPath: string,
  replace: (client: unknown, path: string) => unknown,
): unknown {
  const holders = holdersIn(root);
  const copies = new Map<Container, { readonly copy: Container; readonly path: string }>();
  const inPlaceOf = (item: unknown, path: string, owner?: Container): unknown => {
    if (!isContainer(item, owner)) return isClient(item) ? replace(item, path) : item;
    if (holders.has(item) && !copies.has(item)) copies.set(item, { copy: emptyLike(item), path });
    return copies.get(item)?.copy ?? item;
  };
  const result = inPlaceOf(root, rootPath);
  for (const [real, { copy, path }] of copies) {
    const keys = types.isMap(real) ? [...real.keys()] : Object.keys(real);
    Array.from(itemsOf(real)).forEach((item, index) => {
      const key = keys[index] as string;
      const value = inPlaceOf(item, isCollection(real) ? `${path}[${index}]` : memberName(path, key), real);
      if (types.isMap(copy)) copy.set(key, value);
      else if (types.isSet(copy)) copy.add(value);
      else if (Array.isArray(copy)) copy.push(value);
      else Object.defineProperty(copy, key, { ...Object.getOwnPropertyDescriptor(real, key), value });
    });
  }
  return result;
}
