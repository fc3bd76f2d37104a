import { brokered } from '../support/gateway/brokered.js';
import { describeBehaviour } from './behaviour.js';

describeBehaviour('OpenShell with the broker', brokered);
