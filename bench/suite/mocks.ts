import { vi } from "vitest";

export const sendMail = vi.fn(async (_mail: object) => ({ messageId: "1" }));
