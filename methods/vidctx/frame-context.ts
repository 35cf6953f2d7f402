import type { TemplateValues } from '../../lib/core/template';
import type { Tools } from '../../lib/core/tools';
import { frameCaptions, listCaptions } from '../shared/captions';
import { evenChunks, itemAt } from '../shared/lists';

export type Context = 'distant' | 'static' | 'current' | 'concat' | 'none';

interface FrameContext {
  /** `{intro}` and `{caption}`, where they are the same for every frame. */
  shared?: TemplateValues;
  /** The same placeholders for each frame, where they differ between frames. */
  perFrame?: TemplateValues[];
  captions: number;
}

const CONCATENATED = 16;

/** The text that each frame is shown with. */
export async function frameContext(
  tools: Tools<'questionCaption' | 'staticCaption'>,
  times: number[],
  { context, captionTokens }: { context: Context; captionTokens: number },
): Promise<FrameContext> {
  if (context === 'none') return { shared: { intro: '', caption: '' }, captions: 0 };
  const template = context === 'static' ? tools.prompts.staticCaption : tools.prompts.questionCaption;

  if (context === 'concat') {
    const spaced = evenChunks(times, CONCATENATED).map((chunk) => itemAt(chunk, Math.floor(chunk.length / 2)));
    const caption = listCaptions(await frameCaptions(tools, spaced, template, captionTokens));
    return { shared: { intro: 'Over the whole video, in order:\n', caption }, captions: spaced.length };
  }

  const captions = await frameCaptions(tools, times, template, captionTokens);
  const half = context === 'current' ? 0 : Math.floor(times.length / 2);
  const perFrame = times.map((_, frame) => {
    const partner = frame < half ? frame + half : frame - half;
    const when = partner === frame ? 'At this moment' : partner > frame ? 'Later' : 'Earlier';
    return { intro: `${when} in the video: `, caption: itemAt(captions, partner).text };
  });
  return { perFrame, captions: captions.length };
}
