// What is known of the files that an instance imports and exports.

/** The import and export formats that describe the shop, and hold nobody's data. */
const SHOP_FORMATS = `abtest assignment cachesettings catalog commercefeaturestate coupon csrfwhitelists
  customercdnsettings dcext eventrouting feed geolocation inventory jobs library locales metadata
  oauthprovider pagemetatag paymentprocessor paymentsettings preferences priceadjustmentlimits pricebook promotion
  redirecturl schedules search search2 services shipping site sitemapconfiguration slot sort sourcecode store
  storefronts tax urlrules`.split(/\s+/);

export const SHOP_NAMESPACE = new RegExp(
  `^http://www\\.demandware\\.com/xml/impex/(${SHOP_FORMATS.join('|')})/`,
);

/** Entries of an archive that hold people by their name alone. */
export const PERSONAL_ENTRY =
  /(^|\/)(customer-?lists?\/.+|(customers?|orders?|users|gift-?certificates)([-_]\d[^/]*)?\.(xml|csv))$/i;

/** The mark of a spreadsheet or a text document, which is a zip too. */
export const OFFICE_ENTRY = /^(\[Content_Types\]\.xml|mimetype)$/;

/** Entries that a storefront serves to everyone, or that are code. Their own WebDAV folders are not masked either. */
export const PUBLIC_ENTRY =
  /(^|\/)((catalogs|libraries)\/[^/]+|library)\/static\/|(^|\/)cartridge\/|^[^/]+\/static\//i;

/** Settings in a site archive that are not XML: its four-part version, host aliases and the permissions of API clients. */
export const SETTINGS_ENTRY =
  /(^|\/)(version\.txt|urls\/aliases|ocapi-settings\/\w+\.json|webdav\/client_permissions\.json)$/;
