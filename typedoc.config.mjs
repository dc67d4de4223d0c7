import { ENTRIES } from "./tools/entries.mjs";

/** @type {import("typedoc").TypeDocOptions & import("typedoc-plugin-markdown").PluginOptions} */
export default {
  entryPoints: ENTRIES,
  plugin: ["typedoc-plugin-markdown"],
  out: "docs/api",
  name: "API reference",
  readme: "none",
  router: "module",
  // Babylon documents what is inherited from it.
  excludeExternals: true,
  excludeInternal: true,
  // Line numbers would change the pages with every edit.
  disableSources: true,
  hidePageHeader: true,
  hideBreadcrumbs: true,
  parametersFormat: "table",
  interfacePropertiesFormat: "table",
  classPropertiesFormat: "table",
  typeAliasPropertiesFormat: "table",
  typeDeclarationFormat: "table",
  tableColumnSettings: { hideDefaults: true, hideInherited: true, hideOverrides: true, hideSources: true },
};
