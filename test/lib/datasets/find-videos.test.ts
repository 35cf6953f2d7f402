import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { listVideoFolder, matchVideos } from '../../../lib/datasets/find-videos';
import { folderWith, refusal } from './scratch-files';

function match(locations: string[], videos: string[], span = {}) {
  const files = locations.map((location, bytes) => ({ location, bytes, stamp: '1' }));
  const questions = videos.map((video) => ({ id: video, video, question: '?', choices: [], ...span }));
  const sources = matchVideos(files, questions);
  return videos.map((id) => sources.get(id) && sources.get(id)!.location + (sources.get(id)!.alreadyCut ? ' cut' : ''));
}

test.each([
  ['007', 's3://b/x/0101/007.MP4'],
  ['v.mp4', '/d/v.mkv'],
  ['take.1', '/d/take.1.webm'],
  ['.\\old\\v.mp4', '/d/new/v.mp4'],
  ["-a [1] 'é' 100%", "/d/-a [1] 'é' 100%.mov".normalize('NFD')],
])('%s is %s', (video, location) => {
  expect(match(['/d/7.mp4', '/d/take.mp4', location], [video])).toEqual([location]);
});

test('other files of the same name are not videos', () => {
  expect(match(['/v.json', '/v.srt', '/v.jpg', '/._v.mp4', '/__MACOSX/v.mp4', '/V.mp4'], ['v'])).toEqual([undefined]);
});

test('two files for one id are an error, unless a sub-path or an extension settles it', () => {
  expect(() => match(['/a/v.mp4', '/b/v.mp4'], ['v'])).toThrow(/could be \/a\/v.mp4 or \/b\/v.mp4/);
  expect(match(['/a/v.mp4', '/b/v.mp4', '/b/v.mkv'], ['a/v', 'b/v.mkv'])).toEqual(['/a/v.mp4', '/b/v.mkv']);
});

test("a missing video does not borrow another folder's", () => {
  expect(match(['/cats/1.mp4'], ['cats/1', 'dogs/1'])).toEqual(['/cats/1.mp4', undefined]);
});

test('a cut clip serves its own span, unless the whole video is there', () => {
  expect(match(['/v_30_33.mp4'], ['v'], { start: 30, end: 33 })).toEqual(['/v_30_33.mp4 cut']);
  expect(match(['/v_3_9.mp4', '/v_3.0_9.5.mp4'], ['v'], { start: 3, end: 9.5 })).toEqual(['/v_3.0_9.5.mp4 cut']);
  expect(match(['/v_30_33.mp4'], ['v'], { start: 11.6, end: 33 })).toEqual([undefined]);
  expect(match(['/v_30_33.mp4', '/v.mp4'], ['v'], { start: 30, end: 33 })).toEqual(['/v.mp4']);
});

test('a folder is listed through its links, but not round a loop or above itself', async () => {
  const parent = folderWith({ 'in/deep/a.mp4': 'abc', 'in/a.srt': '', 'above.mp4': '', 'disk/b.MOV': '' });
  const folder = join(parent, 'in');
  const links = { loop: '.', up: '..', alias: 'deep', more: '../disk', 'gone.mp4': 'no', 'a.mp4': 'deep/a.mp4' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
  const files = await listVideoFolder(relative('.', folder));
  expect(files.map(({ location }) => location)).toEqual(
    ['a.mp4', 'deep/a.mp4', 'more/b.MOV'].map((p) => join(folder, p)),
  );
  expect(matchVideos(files, [{ id: 'q', video: 'a', question: '?', choices: [] }]).get('q')!.bytes).toBe(3);
  expect(await refusal(listVideoFolder(join(folder, 'none')))).toMatch(/does not exist/);
});
