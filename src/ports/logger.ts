export interface Logger {}
