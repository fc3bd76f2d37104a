export { trustSettings } from '../../proxy/outward/trust.js';
