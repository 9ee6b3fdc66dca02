import { Pool } from "pg";
import { env } from "./env.js";

export interface Order {
  readonly id: string;
  readonly cents: number;
  readonly payment: string | null;
}

class Database {
  readonly #pool = new Pool({ connectionString: env.DATABASE_URL });

  async findOrder(id: string): Promise<Order | undefined> {
    const { rows } = await this.#pool.query<Order>("select * from orders where id = $1", [id]);
    return rows[0];
  }

  async markPaid(id: string, payment: string): Promise<void> {
    await this.#pool.query("update orders set payment = $2 where id = $1", [id, payment]);
  }
}

export const db = new Database();
