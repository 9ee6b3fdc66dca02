/** An error as nodemailer gives it. */
export interface EmailError extends Error {
  code: string;
  /** The SMTP command that failed, `CONN` for the connection, or `API` for the message itself. */
  command: string;
  response?: string;
  responseCode?: number;
  permanent?: boolean;
  recipient?: string;
  rejected?: string[];
  rejectedErrors?: EmailError[];
}

export function emailError(message: string, code: string, command: string, response?: string): EmailError {
  if (!response) return Object.assign(new Error(message), { code, command });
  const responseCode = Number.parseInt(response, 10);
  const permanent = responseCode >= 500 && responseCode !== 503;
  return Object.assign(new Error(`${message}: ${response}`), {
    code,
    response,
    responseCode,
    permanent,
    command,
  });
}

/** nodemailer's real failures, complete, for `journal.on(email.send).rejects(…)`. */
export const emailErrors = {
  /** Nothing listens at the server's address: `ESOCKET`. */
  connectionRefused: (): EmailError =>
    Object.assign(emailError("connect ECONNREFUSED 127.0.0.1:25", "ESOCKET", "CONN"), {
      errno: -111,
      syscall: "connect",
      address: "127.0.0.1",
      port: 25,
      originalCode: "ECONNREFUSED",
    }),
  /** The server hung up: `ECONNECTION`. With `afterEffect`, it had taken the mail. */
  connectionClosed: (): EmailError => emailError("Connection closed unexpectedly", "ECONNECTION", "CONN"),
  /** The server fell silent until nodemailer gave up: `ETIMEDOUT`. */
  timedOut: (): EmailError =>
    Object.assign(emailError("Timeout", "ETIMEDOUT", "CONN"), { timeoutType: "SOCKET_TIMEOUT" }),
  /** The login was refused: `EAUTH`, 535. */
  loginRefused: (): EmailError =>
    emailError("Invalid login", "EAUTH", "AUTH PLAIN", "535 Authentication failed"),
  /** The server will take no mail for now: `EENVELOPE`, 451. */
  temporarilyRefused: (): EmailError =>
    emailError("Mail command failed", "EENVELOPE", "MAIL FROM", "451 Try again later"),
  /** The server refused the content: `EMESSAGE`, 554. */
  contentRefused: (): EmailError => emailError("Message failed", "EMESSAGE", "DATA", "554 Message refused"),
};
