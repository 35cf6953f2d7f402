import type { Method } from '../core/method';
import { videoevent } from './videoevent/videoevent';

export const BUILT_IN_METHODS: Readonly<Record<string, Method>> = { videoevent };
