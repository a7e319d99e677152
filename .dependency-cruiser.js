const STEPS = ['discover', 'collect', 'evaluate', 'compare', 'publish'];

/** Imports point down this list. The folders of one entry do not import each other. */
const LAYERS = [
  ['cli', 'infra'],
  ...[
    ['handlers'],
    ['job'],
    STEPS,
    ['evidence'],
    ['render'],
    ['products'],
    ['classify'],
    ['store'],
    ['config'],
    ['input'],
    ['model'],
  ].map((names) => names.map((name) => `lambda/${name}`)),
];

const inside = (folders) => `^(${folders.join('|')})/`;

const downwardOnly = LAYERS.flatMap((layer, index) =>
  layer.map((folder) => ({
    name: `${folder.replace('/', '-')}-imports-downward`,
    from: { path: inside([folder]) },
    to: { path: inside(LAYERS.slice(0, index + 1).flat()), pathNot: inside([folder]) },
  })),
);

export default {
  forbidden: [
    ...downwardOnly,
    {
      name: 'loose-files-import-no-folder',
      from: { path: '^lambda/[^/]+$' },
      to: { path: inside(LAYERS.flat()) },
    },
    {
      name: 'every-folder-has-a-layer',
      from: {},
      to: { path: '^lambda/[^/]+/', pathNot: inside(LAYERS.flat()) },
    },
    {
      name: 'parts-do-not-import-what-assembles-them',
      from: { path: '^(cli|lambda/(evaluate|publish|collect))/[^/]+/' },
      to: { path: '^$1/[^/]+$' },
    },
    {
      name: 'analysis-imports-no-rule',
      from: { path: '^lambda/evaluate/analysis/' },
      to: { path: '^lambda/evaluate/rules/' },
    },
    {
      name: 'no-channel-imports-another',
      from: { path: '^lambda/publish/channels/([^/]+)/' },
      to: { path: '^lambda/publish/channels/[^/]+/', pathNot: '^lambda/publish/channels/$1/' },
    },
    {
      name: 'judging-is-pure',
      from: { path: '^lambda/(evaluate|compare|classify|model)/' },
      to: {
        path: '^(?!lambda/|package\\.json$|(node:)?crypto$|node_modules/(zod|semver|ipaddr\\.js|fastest-levenshtein|@marcbachmann/cel-js)/)|^lambda/(store|input|aws|log)\\b',
      },
    },
    { name: 'no-folders-import-each-other', scope: 'folder', from: {}, to: { circular: true } },
    { name: 'no-cycle', from: {}, to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } } },
  ].map((rule) => ({ ...rule, severity: 'error' })),
  options: { tsPreCompilationDeps: true, doNotFollow: { path: 'node_modules' } },
};
