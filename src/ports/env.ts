export interface Env {}
