import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Unmaskable } from '../../src/masking/job.js';
import { marked, mask, maskPieces } from '../support/masking.js';

const IMPEX = 'xmlns="http://www.demandware.com/xml/impex';
const api = (name, more) => ({ kind: 'api', name, ...more });
const csv = { name: 'feed.csv' };

test.each([
  [
    'fields that `select` leaves alone',
    api('/customers/7/addresses/Home'),
    '{"city":"«Leeds»","company_name":"«Berg Ltd»"}',
  ],
  [
    "a gift certificate's message alone",
    api('/sites/a/gift_certificates'),
    '{"data":[{"message":"«For you»"}]}',
  ],
  [
    'types and layout',
    api('/customers/7'),
    '{ "gender": «2», "birthday": "«1980-02-29»", "c_mobile": «4155550133», "c_big": 12345678901234567890.10,\r\n\t"fax": null, "email": "", "c_emailOptIn": true, "c_url": "a\\/b\\u00e9" }',
  ],
  [
    'a search that repeats its question',
    api('/customer_search'),
    '{"query":{"text_query":{"search_phrase":"«Berg»","fields":["last_name"]},"term_query":{"fields":["credentials.login"],"values":["«pb77»"]},"filter":{"field":"status","values":["new"]}}}',
  ],
  [
    'names and numbers in notes, but not in products',
    api('/orders/1'),
    '{"notes":[{"subject":"Call","text":"Rang «Harper» on «+44 7700 900123»\\nre caf\\u00e9, «h@example.com»"}],"billingAddress":{"firstName":"«Harper»"},"productItems":[{"productId":"415-555-0190","productName":"Harper Coat","c_line":"Harper","c_gender":"women"}],"createdBy":"Customer"}',
  ],
  [
    'custom attributes',
    api('/customers/7'),
    '{"c_lastNameKana":"«ベルク»","c_phone2":"«5550123»","c_dob":"«29/02/1980»","c_contactByEmail":"weekly","c_pickupStorePhone":"617-555-0100","c_storePickupEmail":"«p@example.com»","c_capacity":"12","c_lastLogin":"2026-01-01","c_psp":"{\\"holderName\\":\\"«P Berg»\\",\\"code\\":\\"05\\"}","c_spouse":{"firstName":"«Jo»"},"c_phones":["«5550124»"]}',
  ],
  [
    'a fault that repeats a login',
    api(''),
    `{"fault":{"message":"The login '«pb77»' is in use.","arguments":{"login":"«pb77»"}}}`,
  ],
  [
    'a custom object of settings',
    api('/custom_objects/Config/a'),
    '{"key_property":"ID","key_value_string":"footer","c_name":"Footer","c_message":"Hello"}',
  ],
  [
    'a custom object by phone number',
    api('/custom_objects/Sms/a'),
    '{"key_property":"phoneNumber","key_value_string":"«4155550133»"}',
  ],
  [
    'a contact form',
    api('/custom_objects/Form/a'),
    '{"c_name":"«Pat Berg»","c_email":"«p@example.com»","c_topic":"Returns"}',
  ],
  [
    'a map by address, and pairs',
    api('/custom/a'),
    '{"«p@example.com»":[{"name":"lastName","value":"«Berg»"},{"name":"tier","value":"gold"}]}',
  ],
  [
    'consents and context',
    api('/shopper-context/a'),
    '{"contactPointValue":"«+14155550133»","channel":"sms","clientIp":"«203.0.113.9»"}',
  ],
  [
    'the staff behind a job',
    api('/jobs/a/executions/1', { scope: 'staff' }),
    '{"user_login":"«pberg»","parameters":[{"name":"Host","value":"192.0.2.1"},{"name":"To","value":"«p@example.com»"}],"token":"abc"}',
  ],
  ['a document on each line', {}, '{"email":"«p@example.com»"}\n{"lastName":"«Berg»"}\n'],
  [
    "OCAPI's XML",
    api('/customers/7'),
    '<customer xmlns="urn:demandware.com:shop:25.6"><first_name>«Pat»</first_name><customer_no>7</customer_no></customer>',
  ],
  [
    'XML with prefixes, sections, comments and a mark',
    {},
    `\ufeff<?xml version="1.0"?>\r\n<!-- by «p@example.com» -->\r\n<c:customers xmlns:c="urn:x"><c:customer last-name='«Berg»' no="7"><c:first-name>\r\n «<![CDATA[Pat <3]]>»\r\n</c:first-name><gender>«1»</gender><suite/><note>«Rude»</note><info>a &amp; «p&#64;example.com» &lt;</info><custom-attribute attribute-id="phones"><value>«5550123»</value></custom-attribute><custom-attribute attribute-id="optInEmail">true</custom-attribute></c:customer></c:customers>`,
  ],
  [
    'payment instruments',
    {},
    `<customers ${IMPEX}/customerpaymentinstrument/2014-03-31"><customer customer-no="7"><bank-transfer><account-holder>«P Berg»</account-holder><account-number>«12345678»</account-number><routing-number>«021000021»</routing-number><drivers-license>«D123»</drivers-license></bank-transfer></customer></customers>`,
  ],
  [
    'custom objects',
    {},
    `<custom-objects ${IMPEX}/customobject/2006-10-31"><custom-object type-id="News" object-id="«p@example.com»"><object-attribute attribute-id="firstName">«Pat»</object-attribute><object-attribute attribute-id="source">footer</object-attribute></custom-object></custom-objects>`,
  ],
  [
    'users',
    {},
    `<users ${IMPEX}/user/2007-02-28"><user login="«pberg»"><last-name>«Berg»</last-name><role role-id="Admin"/></user></users>`,
  ],
  [
    'a library',
    {},
    `<library ${IMPEX}/library/2006-10-31"><body>Write to help@shop.example</body></library>`,
  ],
  [
    'quoted cells',
    csv,
    '\ufeff"Id";"Name";"E-Mail";"Remark"\r\n\r\n1;"«Berg; ""Pat""»";«p@example.com»;"a ""b""\nring «+44 7700 900123»"\r\n2;;;\r\n3;«Jo»',
  ],
  [
    'tabs, under any name',
    { name: 'a.done' },
    'Vorname\tStraße\tPLZ\tOrt\tSumme\n«Jürgen»\t«Am Bach 1»\t«79183»\t«Au»\t9,90\n',
  ],
  [
    'a table of stores',
    csv,
    'store_id,name,address1,city,phone,email\n17,Outlet,3 Row,Leeds,617-555-0100,s@shop.example\n',
  ],
  ['a table of names', csv, 'Order No|Name|Total\n1|«Pat Berg»|9.90\n'],
  [
    'a table below a title',
    csv,
    'sep=;\nExport of 2026, by «p@example.com»;;\n;;\nId;Last name;Total\n1;«Berg»;9,90\n',
  ],
  ['a single column', csv, 'Last name\n«Berg»\n'],
  ['a table of products', csv, 'sku,name,gender,size\n415-555-0190,Anna Dress,women,12" wide\n'],
  [
    "the team's fields",
    api('/customers/7', { team: { mask: ['c_loyaltyId', 'c_health'], keep: ['city', 'loyalty-id'] } }),
    '{"c_loyaltyId":"«L-77»","c_health":{"a":["«nuts»"]},"city":"Leeds","lastName":"«Berg»"}',
  ],
  [
    "only the team's fields",
    api('/products/1', { scope: 'named', team: { mask: ['c_supplierContact'], keep: [] } }),
    '{"c_supplierContact":"«Pat»","email":"s@shop.example"}',
  ],
  [
    "a team's own attribute, but not its name",
    { team: { mask: ['c_allergies'], keep: [] } },
    '<a><custom-attribute attribute-id="allergies" xml:lang="en">«nuts»</custom-attribute><allergies kind="«nuts»"/></a>',
  ],
])('masks %s', async (_, options, text) => {
  const { plain, masked } = marked(text);
  expect(await mask(plain, options)).toMatch(masked);
});

test.each([
  ['JSON that breaks off', api(''), '{"email":"p@example.com"'],
  ['JSON without a comma', api(''), '{"a":1 "first_name":"Pat"}'],
  ['JSON with a comment', api(''), '{"a":1 /* Pat */}'],
  ['JSON with a bare word', api(''), '{"a":Pat}'],
  ['JSON in a callback', api(''), 'cb({"first_name":"Pat"})'],
  ['a page in the place of JSON', api(''), '<html><body>Pat</body></html>'],
  ['JSON that is nested too deep', api(''), '{"a":'.repeat(300)],
  ['XML that breaks off', {}, '<customers><first-name>Pat'],
  ['XML with crossed tags', {}, '<a><first-name>Pat</a></first-name>'],
  ['XML with its own entities', {}, '<!DOCTYPE a [<!ENTITY n "Pat">]><a>&n;</a>'],
  ['a table without a header', csv, '7,Pat,Berg,p@example.com\n'],
  ['a table with a cell too many', csv, 'id,last_name,tier\n7,Berg, Pat,gold\n'],
  ['a table with a header in another script', csv, '氏名,メール\nPat,p@example.com\n'],
  ['a table with an open quote', csv, 'id,last_name\n7,"Pat\n'],
  ['UTF-16', csv, Buffer.from('\ufefffirst_name\nPat\n', 'utf16le')],
  ['a PDF', {}, '%PDF-1.7 Pat'],
  ['gzip that breaks off', {}, gzipSync('Pat '.repeat(99)).subarray(0, 20)],
])('refuses %s, and repeats nothing of it', async (_, options, body) => {
  const error = await maskPieces([Buffer.from(body)], options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Unmaskable);
  expect(error.message).not.toContain('Pat');
});

test('a value keeps the neighbour that names it, wherever a long export is cut into batches', async () => {
  const item =
    '<entry><item><key>lastName</key><source>a shop in town</source><value>Berg</value></item></entry>';
  expect(await mask(`<export>${item.repeat(12_000)}</export>`)).not.toContain('Berg');
});

test('masks within gzip, and leaves the bytes of Latin-1 alone', async () => {
  const table = Buffer.from('last_name,item\nGröß,Café\n', 'latin1');
  const masked = gunzipSync(await maskPieces([gzipSync(table)], { name: 'a.csv.gz' }));
  expect(masked.toString('latin1')).toMatch(/^last_name,item\n~\w+~,Café\n$/);
});

test('a value has one mask in every format and spelling, and another under another key', async () => {
  const { email, first_name: name } = JSON.parse(
    await mask('{"email":"Pat.Berg@example.com","first_name":"J\\u00fcrgen"}'),
  );
  expect(email).toMatch(/^~[a-z]+@x\.invalid$/i);
  const others = [
    await mask('<a><login>pat.berg@example.com</login><first-name>J&#252;rgen</first-name></a>'),
    await mask('first_name,email\nJürgen,pat.berg@example.com\n'),
    await mask('to pat.berg%40example.com firstName=Jürgen\n', { kind: 'log' }),
  ];
  for (const text of others) expect([text.includes(email), text.includes(name)]).toEqual([true, true]);
  expect(await mask('{"email":"Pat.Berg@example.com"}', { key: Buffer.alloc(32) })).not.toContain(email);
});
