export interface Subprocess {}
