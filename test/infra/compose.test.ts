import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';

const read = (name: string) => readFileSync(join(__dirname, '../../infra', name), 'utf8');
const { services } = parse(read('compose.yaml'), { merge: true });
const all = Object.values<any>(services);

test('publishes Temporal, its UI and S3 on loopback, and nothing else', () => {
  expect(all.flatMap((service) => service.ports ?? []).sort()).toEqual([
    '127.0.0.1:7233:7233',
    '127.0.0.1:8233:8080',
    '127.0.0.1:8333:8333',
  ]);
  expect(all.map((service) => service.network_mode)).not.toContain('host');
  expect(services.seaweedfs.command).toContain('-ip.bind=127.0.0.1');
});

test('has no default password, and the example lists each one empty', () => {
  const secrets = all
    .flatMap((service) => Object.entries<string>(service.environment ?? {}))
    .filter(([name]) => /PASSWORD|PWD|KEY|SECRET|TOKEN/.test(name));
  expect(secrets.length).toBeGreaterThan(5);
  for (const [name, value] of secrets) {
    expect(value).toMatch(name === 'OPENAI_API_KEY' ? /^\$\{\w+:-\}$/ : /^\$\{\w+:\?[^}]*\}$/);
    expect(read('.env.example').split('\n')).toContain(`${/\w+/.exec(value)}=`);
  }
});

test('the GPU worker, vLLM and vidqa.yaml agree on the model', () => {
  const model = parse(read('vidqa.yaml')).models[services['gpu-worker'].command.at(-1)];
  expect(services.vllm.command).toEqual(expect.arrayContaining([model.id, '--logprobs-mode=raw_logits']));
  expect(services['gpu-worker'].environment[model.apiKeyEnv]).toBe(services.vllm.environment.VLLM_API_KEY);
});

test('the image does not run as root', () => {
  expect(
    read('Dockerfile')
      .split(/^FROM /m)
      .at(-1),
  ).toMatch(/^USER node$/m);
});
