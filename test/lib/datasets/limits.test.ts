import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { fileWith } from './scratch-files';

function outcomesIn512Megabytes(files: string[]) {
  const script = join(__dirname, 'print-outcome.ts');
  const args = ['--max-old-space-size=512', '--import=tsx', script, ...files];
  return execFileSync(process.execPath, args, { encoding: 'utf8' }).trim().split('\n');
}

/** A zip whose directory claims another size for its one file than the file has. */
function zipClaiming(size: number) {
  const zip = Buffer.from(zipSync({ 'v0.json': strToU8(' '.repeat(1_000_000)) }));
  zip.writeUInt32LE(size, zip.lastIndexOf('PK\x01\x02') + 24);
  return fileWith('captions.zip', zip);
}

test('files past a limit are refused under a memory cap', () => {
  const huge = fileWith('q.json', '');
  truncateSync(huge, 5_000_000_000);
  const columnData = [{ name: 'question', data: Array(250_001).fill(true) }];
  const cases: [string, RegExp][] = [
    [huge, /256,000,000 bytes/],
    [fileWith('q.json', '['.repeat(1_000_000)), /32 levels of nesting/],
    [fileWith('q.json', `{"situations": ${'['.repeat(1_000_000)}`), /32 levels of nesting/],
    [fileWith('q.json', `[${'{},'.repeat(8_000_000)}]`), /1,500,000 lists and objects/],
    [fileWith('q.json', `[${'0,'.repeat(20_000_000)}]`), /10,000,000 values/],
    [fileWith('q.json', `["${'\\n'.repeat(1_000_001)}"]`), /escapes in one text/],
    [fileWith('q.json', ' '.repeat(30_000_000)), /spaces in a row/],
    [fileWith('q.json', { ...Array(250_001).fill(0) }), /250,000 keys/],
    [fileWith('q.csv', `video,question\n${'\r'.repeat(30_000_000)}`), /10,000,000 values/],
    [fileWith('q.jsonl', '{}\n'.repeat(5_000_000)), /250,000 rows/],
    [fileWith('q.csv', `video,question\n${'v,q\n'.repeat(2_000_000)}`), /250,000 rows/],
    [fileWith('q.csv', `video,question\n${','.repeat(30_000_000)}`), /10,000,000 values/],
    [fileWith('q.csv', `video,question\nv,"${'q'.repeat(30_000_000)}`), /bytes in a row/],
    [fileWith('q.parquet', new Uint8Array(parquetWriteBuffer({ columnData }))), /250,000 rows/],
    [zipClaiming(4_000_000_000), /256,000,000 bytes when unpacked/],
    [zipClaiming(20_000_000), /16,000,000 bytes when unpacked/],
    [zipClaiming(100), /too many bytes/],
  ];
  const outcomes = outcomesIn512Megabytes(cases.map(([file]) => file));
  expect(outcomes).toEqual(cases.map(([, message]) => expect.stringMatching(`^InputError .*${message.source}`)));
});

test("captions for all of EgoSchema's videos load under the same cap", () => {
  // Python writes Chinese as escapes.
  const captions = Array.from({ length: 180 }, (_, second) => `"${'\\u676f'.repeat(18)} ${second}"`).join();
  const file = `{${Array.from({ length: 5031 }, (_, index) => `"v${index}": [${captions}]`)}}`;
  expect(outcomesIn512Megabytes([fileWith('captions.json', file)])).toEqual(['5031']);
});
