export { currentScope } from "../scope/index.js";
