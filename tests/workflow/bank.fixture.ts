import { definePort } from "stillport/context";

export const bank = definePort("bank", {
  charge: (_cents: number, _key?: string): Promise<string> =>
    Promise.reject(new Error("The real bank was called")),
});
