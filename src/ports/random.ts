export interface Random {}
