export interface Email {}
