import type { Method } from '../lib/core/method';
import { blind } from './blind';
import { direct } from './direct';
import { langrepo } from './langrepo';
import { llovi } from './llovi';
import { qvid } from './qvid';
import { vidctx } from './vidctx/vidctx';
import { videoagent } from './videoagent';
import { videoevent } from './videoevent/videoevent';
import { videotree } from './videotree';

export const BUILT_IN_METHODS: Readonly<Record<string, Method>> = {
  videoevent,
  vidctx,
  llovi,
  videoagent,
  videotree,
  langrepo,
  qvid,
  direct,
  blind,
};
