async function add(total: number, more: number): Promise<number> {
  "use step";
  return total + more;
}

export async function threeSteps(start: number): Promise<number> {
  "use workflow";
  return add(await add(await add(start, 1), 2), 3);
}
