import type { ChatCompletion, ChatCompletionCreateParamsNonStreaming } from 'openai/resources/chat/completions';
import type { ModelIdentity } from '../../core/model';
import type { Server } from '../endpoint';
import type { Reply } from '../reply';
import type { ModelRequest } from '../request';

/** The models that want `max_completion_tokens` refuse a lower one. */
const LEAST_COMPLETION_TOKENS = 16;

/** Sends only what the user or the method set: newer models refuse even default values. */
export function chatBody(
  identity: ModelIdentity,
  { maxTokensField, serviceTier }: Server,
  { prompt, footage, maxTokens, grammar, topLogprobs }: ModelRequest,
  pictures: Buffer[],
): ChatCompletionCreateParamsNonStreaming {
  const shown = pictures.map((bytes, index) =>
    footage[index]?.endsWith('.mp4')
      ? { type: 'video_url', video_url: { url: `data:video/mp4;base64,${bytes.toString('base64')}` } }
      : {
          type: 'image_url',
          image_url: { url: `data:image/jpeg;base64,${bytes.toString('base64')}`, detail: identity.imageDetail },
        },
  );
  const least = maxTokensField === 'max_completion_tokens' ? LEAST_COMPLETION_TOKENS : 1;
  return {
    ...identity.request,
    model: identity.id,
    // Pictures first, so that a server can reuse its work on a frame for the next prompt about it.
    messages: [{ role: 'user', content: shown.length ? [...shown, { type: 'text', text: prompt }] : prompt }],
    temperature: identity.temperature ?? undefined,
    [maxTokensField]: maxTokens && Math.max(maxTokens, least),
    service_tier: serviceTier,
    ...(grammar && { grammar }),
    ...(topLogprobs && { logprobs: true, top_logprobs: topLogprobs }),
  } as ChatCompletionCreateParamsNonStreaming;
}

export function replyOf(completion: ChatCompletion, ms: number): Reply {
  const choice = completion?.choices?.[0];
  if (!choice?.message)
    throw new Error(`The reply is not a chat completion: ${JSON.stringify(completion)?.slice(0, 200)}`);
  const { message, finish_reason: finish, logprobs } = choice;
  const { usage } = completion;
  const content = message.content as string | { text?: string }[] | null;
  return {
    text: Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? ''),
    finish: finish && finish !== 'stop' ? finish : undefined,
    refusal: message.refusal || undefined,
    top: logprobs?.content?.[0]?.top_logprobs?.map(({ token, logprob }) => [token, logprob ?? -9999]),
    input: usage?.prompt_tokens ?? 0,
    cached: usage?.prompt_tokens_details?.cached_tokens || undefined,
    output: usage?.completion_tokens ?? 0,
    ms: Math.round(ms),
    served: completion.model ?? '',
    halfPrice: completion.service_tier === 'flex' || undefined,
  };
}
