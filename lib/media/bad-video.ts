import { basename } from 'node:path';
import { QuestionFailure } from '../core/failure';

export function badVideo(file: string, fault: string): QuestionFailure {
  return new QuestionFailure('bad video', `${basename(file)} ${fault}. Replace the file, then retry its questions.`);
}
