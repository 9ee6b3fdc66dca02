/** A module of functions, as one that people mock. */
export const RATE = 0.2;
export const taxOn = (cents: number): number => cents * RATE;
export const withTax = (cents: number): number => cents + taxOn(cents);
