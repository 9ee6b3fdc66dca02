import { hasBehaviour } from "../scope/context-port.js";

/**
 * A subclass's instance inherits its methods from the port, but holds its base's fields itself. This has
 * those that can do something, such as an SDK's groups of methods, read from `standIn` while `isDiverted`.
 */
export function divertFields(instance: object, standIn: object, isDiverted: () => boolean): void {
  for (const [key, field] of Object.entries(Object.getOwnPropertyDescriptors(instance))) {
    let value: unknown = field.value;
    if (!hasBehaviour(value)) continue;
    Reflect.defineProperty(instance, key, {
      get: (): unknown => (isDiverted() ? Reflect.get(standIn, key) : value),
      set(next: unknown) {
        value = next;
      },
    });
  }
}
