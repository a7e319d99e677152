import { cluster, controller, crds } from '../operator/karpenter.ts';
import { ruleTable } from '../rule-table.ts';

const text = { type: 'string' };
const object = (properties: object, fields = {}) => ({ type: 'object', properties, ...fields });
const mapOf = (values: object) => ({ type: 'object', additionalProperties: values });
const COMMON = { a: text, b: text, c: text, d: text, e: text };

function specs(stored: object, other: object, served = true) {
  const version = (name: string, spec: object) => ({
    name,
    storage: name === 'v1',
    served: name === 'v1' || served,
    schema: { openAPIV3Schema: object({ spec }) },
  });
  return { crdSpec: { versions: [version('v1', stored), version('v1beta1', other)] } };
}

const nodePools = (versions: string[], storedVersions?: string[]) =>
  crds(versions, { storedVersions }).slice(0, 1);

export default ruleTable('conversion-off', {
  bad: [
    {
      name: 'known versions before the migration',
      given: cluster([], nodePools(['v1', 'v1beta1'], ['v1beta1', 'v1'])),
      severity: 'high',
      cause: 'switched off',
    },
    {
      name: 'a controller that writes the other version',
      given: cluster([controller('1.0.4')], nodePools(['v1beta1', 'v1'])),
      severity: 'high',
      cause: 'switched off',
    },
    {
      name: 'known versions after the migration',
      given: cluster([controller('1.0.6')], nodePools(['v1', 'v1beta1'])),
      severity: 'medium',
      cause: 'switched off',
    },
    {
      name: 'a renamed field',
      given: specs(object({ replicas: text }), object({ size: text })),
      severity: 'medium',
      cause: 'schemas differ',
    },
    {
      name: 'another type',
      given: specs(object(COMMON), object({ ...COMMON, a: object({}) })),
      severity: 'medium',
      cause: 'schemas differ',
    },
    {
      name: 'another type inside a map',
      given: specs(mapOf(text), mapOf(object({}))),
      severity: 'medium',
      cause: 'schemas differ',
    },
    {
      name: 'a retired field',
      given: specs(object(COMMON), object({ ...COMMON, old: text })),
      severity: 'low',
      cause: 'schemas differ',
    },
  ],
  quiet: [
    { name: 'added fields', given: specs(object({ ...COMMON, added: text }), object(COMMON)) },
    {
      name: 'a storage version that keeps anything',
      given: specs(object({}, { 'x-kubernetes-preserve-unknown-fields': true }), object(COMMON)),
    },
    {
      name: "an embedded object's header",
      given: specs(object({}, { 'x-kubernetes-embedded-resource': true }), object({ kind: text })),
    },
    {
      name: 'a version that is neither served nor stored',
      given: specs(object({ a: text }), object({ b: text }), false),
    },
  ],
});
