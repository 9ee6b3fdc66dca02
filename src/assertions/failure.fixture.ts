/** The error that `assertion` throws. */
export function errorOf(assertion: () => unknown): Error {
  try {
    assertion();
  } catch (error) {
    return error as Error;
  }
  throw new Error("The assertion passed.");
}

/** The lines of the message that `assertion` fails with. */
export function failure(assertion: () => unknown): string[] {
  return errorOf(assertion).message.split("\n");
}
