import { Constants } from "@babylonjs/core/Engines/constants.js";
import ts from "typescript";

export const CONSTANTS_MODULE = "@babylonjs/core/Engines/constants.js";

/**
 * A TypeScript transformer that writes the number for `Constants.NAME`. Babylon's own build does the same, so a game
 * has no copy of that large class unless a library asks for it.
 */
export const inlineConstants = (context) => (file) => {
  const visit = (node) => {
    const value =
      ts.isPropertyAccessExpression(node) && node.expression.text === "Constants" && Constants[node.name.text];
    if (typeof value === "number" && value >= 0) return context.factory.createNumericLiteral(value);
    return ts.visitEachChild(node, visit, context);
  };
  return ts.visitNode(file, visit);
};
