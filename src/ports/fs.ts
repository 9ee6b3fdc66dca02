export interface FileSystem {}
