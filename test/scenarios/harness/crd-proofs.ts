import { customResource, eventually } from '../../lab/index.ts';
import type { Proof } from './scenario.ts';
import type { Scene } from './scene.ts';

function pathOf(scene: Scene, key: string, version: string, object = '') {
  const { group, names } = scene.stagedCrd(key).definition.spec;
  const [name, namespace] = object.split('/').reverse();
  const scope = namespace ? ['namespaces', namespace] : [];
  return ['/apis', group, version, ...scope, names.plural, ...(name ? [name] : [])].join('/');
}

/** Every object can be read by name in this version, and the list holds just those. */
export const readWorks =
  (version = 'v2', key = 'crd'): Proof =>
  (scene) =>
    eventually(async () => {
      const { objects } = scene.stagedCrd(key);
      for (const object of objects) await scene.cluster.get(pathOf(scene, key, version, object));
      expect((await scene.cluster.get(pathOf(scene, key, version))).items).toHaveLength(objects.length);
    });

export const readFails =
  (error: string | RegExp, version = 'v2', key = 'crd'): Proof =>
  (scene) =>
    eventually(async () => {
      const path = pathOf(scene, key, version, scene.stagedCrd(key).objects[0]);
      const { status, body } = await scene.cluster.request('GET', `${path}?timeout=2s`);
      expect(status === 200 ? 'read' : (body.message ?? body)).toMatch(error);
    });

export const createFails =
  (error: string | RegExp, version = 'v2', key = 'crd'): Proof =>
  (scene) =>
    eventually(async () => {
      const object = customResource(scene.stagedCrd(key).definition, { name: 'first', version });
      const { body } = await scene.cluster.request('POST', pathOf(scene, key, version), object);
      expect(body.message ?? 'created').toMatch(error);
    });

async function applyAll(scene: Scene, key: string, version: string) {
  const { definition, objects } = scene.stagedCrd(key);
  const headers = { 'content-type': 'application/apply-patch+yaml' };
  return Promise.all(
    objects.map(async (object) => {
      const name = object.split('/').at(-1);
      const path = `${pathOf(scene, key, version, object)}?fieldManager=gitops&dryRun=All`;
      const changed = customResource(definition, { name, version, spec: { size: 2 } });
      const { status, body } = await scene.cluster.request('PATCH', path, changed, { headers });
      return status === 200 ? 'applied' : body.message;
    }),
  );
}

/** Server-side apply of every object ends in these words. */
export const applyGives =
  (outcome: string, version = 'v2', key = 'crd'): Proof =>
  (scene) =>
    eventually(async () =>
      expect(await applyAll(scene, key, version)).toEqual(
        scene.stagedCrd(key).objects.map(() => expect.stringContaining(outcome)),
      ),
    );

export const storedAs =
  (version: string, key = 'crd'): Proof =>
  async (scene) => {
    const { definition, objects } = scene.stagedCrd(key);
    const { group, names } = definition.spec;
    const stored = await scene.cluster.stored(group, names.plural);
    expect(stored.map(({ apiVersion }) => apiVersion)).toEqual(objects.map(() => `${group}/${version}`));
  };

async function drop(scene: Scene, key: string, version: string, query = '') {
  const { definition } = scene.stagedCrd(key);
  const { spec } = (await scene.cluster.read(definition)).body;
  const versions = spec.versions.filter(({ name }) => name !== version);
  const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${definition.metadata.name}`;
  return scene.cluster.request('PATCH', path + query, { spec: { versions } });
}

export const dropIsRefused =
  (version: string, key = 'crd'): Proof =>
  async (scene) =>
    expect((await drop(scene, key, version, '?dryRun=All')).body.message).toMatch('status.storedVersions');

export const dropIsAllowed =
  (version: string, key = 'crd'): Proof =>
  async (scene) =>
    expect((await drop(scene, key, version, '?dryRun=All')).status).toBe(200);

/** Really removes the version, and waits until the API server has stopped serving it. */
export const versionIsDropped =
  (version: string, key = 'crd'): Proof =>
  async (scene) => {
    expect((await drop(scene, key, version)).status).toBe(200);
    await eventually(async () =>
      expect((await scene.cluster.request('GET', pathOf(scene, key, version))).status).toBe(404),
    );
  };
