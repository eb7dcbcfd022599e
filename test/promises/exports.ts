import path from "node:path";
import ts from "typescript";
import { ROOT } from "../support/workspace.ts";

/** Each export of the library, with the members, parameters and results that can be reached from it. */
export async function exportFacts() {
  const entry = path.join(ROOT, "app/index.ts");
  const { config } = ts.readConfigFile(path.join(ROOT, "tsconfig.json"), ts.sys.readFile);
  const program = ts.createProgram([entry], ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT).options);
  const checker = program.getTypeChecker();
  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
    .map((alias) => {
      const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      const type = symbol.flags & ts.SymbolFlags.Type ? checker.getDeclaredTypeOfSymbol(symbol) : undefined;
      return { name: alias.name, symbol, type };
    });
  const names = new Map(exported.map(({ type, name }) => [type, name]));
  const values = Object.keys(await import(path.join(ROOT, "dist/app/index.js")));

  const isForeign = ({ declarations = [] } = {}) =>
    declarations.length > 0 && declarations.every((node) => node.getSourceFile().isDeclarationFile);
  const isHidden = (member) =>
    /^(#|__@|prototype$)/.test(member.name) ||
    isForeign(member) ||
    member.declarations?.some((node) => ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private);

  /** `above` holds the types on the way here, which ends a recursive one. */
  function* describe(type, place, above) {
    if (above.length > 0 && names.has(type)) return yield `${place}: ${names.get(type)}`;
    if (above.includes(type)) return;
    const below = (inner, step = "") => describe(inner, place + step, [...above, type]);
    if (type.isUnionOrIntersection() && !(type.flags & ts.TypeFlags.Boolean)) {
      for (const part of type.types) yield* below(part);
    } else if (!(type.flags & ts.TypeFlags.Object)) {
      yield `${place}: ${checker.typeToString(type)}`;
    } else if (isForeign(type.symbol) && !(type.objectFlags & ts.ObjectFlags.Mapped)) {
      const [item] = type.objectFlags & ts.ObjectFlags.Reference ? checker.getTypeArguments(type) : [];
      const isContainer = /^((Readonly)?(Array|Map)|Promise|(Async)?Iterable)$/.test(type.symbol.name);
      if (isContainer) yield* below(item, `<${type.symbol.name}>`);
      else yield `${place}: ${type.symbol.name}`;
    } else {
      for (const member of type.getProperties().filter((each) => !isHidden(each)))
        yield* below(checker.getTypeOfSymbol(member), `.${member.name}`);
      for (const index of checker.getIndexInfosOfType(type)) yield* below(index.type, ".*");
      for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
        for (const [index, parameter] of signature.parameters.entries())
          yield* below(checker.getTypeOfSymbol(parameter), `(${index + 1})`);
        yield* below(signature.getReturnType(), "()");
      }
    }
  }

  return exported.flatMap(({ name, symbol, type }) =>
    [
      ...(type ? ["is a type", ...describe(type, "type", [])] : []),
      ...(values.includes(name) ? ["is a value", ...describe(checker.getTypeOfSymbol(symbol), "value", [])] : []),
    ].map((fact) => [name, fact]),
  );
}
