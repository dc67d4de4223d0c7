import ts from "typescript";

const LETTERS = [..."etinrsaolhcudfpgmbvwkjq", ..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

const isOurs = (node) => !node.getSourceFile().isDeclarationFile;
const isClassMember = (node) => ts.isClassElement(node) || ts.isParameterPropertyDeclaration(node, node.parent);
const isOtherMember = (node) => ts.isTypeElement(node) || ts.isObjectLiteralElement(node) || ts.isEnumMember(node);
const isHidden = (node) =>
  ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private ||
  ts.getJSDocTags(node).some(({ tagName }) => tagName.text === "internal");

function walk(node, visit) {
  visit(node);
  ts.forEachChild(node, (child) => walk(child, visit));
}

/** The members that a user can reach through the typings, and all those of the classes that a user can extend. */
function exposedNames(program, entries) {
  const checker = program.getTypeChecker();
  const names = new Set();
  const seen = new Set();

  function expose(type) {
    if (!type || seen.has(type)) return;
    seen.add(type);
    const isReference = type.objectFlags & ts.ObjectFlags.Reference;
    const parts = [type.types, type.aliasTypeArguments, isReference ? checker.getTypeArguments(type) : []];
    parts.flat().forEach(expose);
    if (!type.symbol?.declarations?.some(isOurs)) return;
    for (const member of type.getProperties()) {
      if (!member.declarations?.some((node) => isOurs(node) && !isHidden(node))) continue;
      names.add(member.name);
      expose(checker.getTypeOfSymbol(member));
    }
    for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
      expose(signature.getReturnType());
      for (const parameter of signature.parameters) expose(checker.getTypeOfSymbol(parameter));
    }
  }

  for (const entry of entries) {
    for (const alias of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))) {
      const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      expose(checker.getDeclaredTypeOfSymbol(symbol));
      if (alias.declarations.every(ts.isTypeOnlyExportDeclaration)) continue;
      expose(checker.getTypeOfSymbol(symbol));
      // A subclass's own short names must not meet ours.
      if (symbol.flags & ts.SymbolFlags.Class) {
        for (const { name } of checker.getDeclaredTypeOfSymbol(symbol).getProperties()) names.add(name);
      }
    }
  }
  return names;
}

/** The object and the name of `object.name` and of `{ name } = object`. */
function accessOf(node) {
  if (ts.isPropertyAccessExpression(node)) return [node.expression, node.name.text];
  const isDestructured = ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent) && !node.dotDotDotToken;
  return isDestructured ? [node.parent, (node.propertyName ?? node.name).text] : [];
}

/**
 * A short name for each member name that only our own classes declare and that no user can reach. A name is kept if
 * anything else declares it, Babylon and the DOM included, if a string spells it, or if it is read without a declaration.
 */
export function shortNamesOf(program, entries) {
  const checker = program.getTypeChecker();
  const kept = exposedNames(program, entries);
  const uses = new Map();

  for (const file of program.getSourceFiles()) {
    walk(file, (node) => {
      if (ts.isStringLiteralLike(node) && isOurs(file)) kept.add(node.text);
      if (!node.name?.text) return;
      if (isOurs(file) && isClassMember(node)) uses.set(node.name.text, 0);
      else if (ts.isClassElement(node) || isOtherMember(node)) kept.add(node.name.text);
    });
  }
  for (const file of program.getSourceFiles().filter(isOurs)) {
    walk(file, (node) => {
      const [object, name] = accessOf(node);
      if (!name || kept.has(name)) return;
      const member = checker.getTypeAtLocation(object).getNonNullableType().getProperty(name);
      if (member?.declarations?.every(isClassMember) && uses.has(name)) uses.set(name, uses.get(name) + 1);
      else kept.add(name);
    });
  }

  const free = ["", ...LETTERS]
    .flatMap((first) => LETTERS.map((second) => first + second))
    .filter((name) => !kept.has(name) && !uses.has(name));
  const mostUsedFirst = [...uses].filter(([name]) => !kept.has(name)).sort(([, a], [, b]) => b - a);
  return Object.fromEntries(mostUsedFirst.map(([name], index) => [name, free[index]]));
}
