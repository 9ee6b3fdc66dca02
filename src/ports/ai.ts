export interface Ai {}
