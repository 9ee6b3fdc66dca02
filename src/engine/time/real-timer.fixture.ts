/** Starts a real timer that no test waits for, and gives the function that clears it. */
export function openRealTimer(): () => void {
  // oxlint-disable-next-line stillport/no-real-sleep -- it is cleared, and never fires
  const timer = setTimeout(() => {}, 60_000);
  return () => clearTimeout(timer);
}
