export interface Http {}
