// What the name of a field says about its value. Names are written in lower case and without separators, so that one
// entry stands for OCAPI's `first_name`, SCAPI's `firstName`, XML's `first-name` and a merchant's `c_firstName`.

export type FieldKind =
  /** Personal wherever it stands. */
  | 'name'
  | 'login'
  | 'birthday'
  | 'ip'
  | 'account'
  | 'secret'
  | 'giftMessage'
  /** Personal, unless it belongs to a store. */
  | 'street'
  | 'place'
  | 'email'
  | 'phone'
  /** Personal only in a record about a person: products have a name and a gender too. */
  | 'detail'
  /** Personal only in a gift certificate: faults have a message too. */
  | 'message'
  /** Personal only beside the id of an identity provider: orders have an external id too. */
  | 'externalLogin'
  /** The login of whoever did something, or a word such as `storefront`. */
  | 'staff'
  /** Free text that can repeat a name from the same document. */
  | 'prose'
  /** The number of a thing, however much it looks like that of a phone or a card. */
  | 'identifier';

type Names = Partial<Record<FieldKind, string>>;

/** Names that count alone, and as the last words of a longer name, such as `billingFirstName`. The longest wins. */
export const ENDINGS: Names = {
  name: `firstname secondname middlename lastname fullname givenname familyname surname forename maidenname nickname
    fname lname namefirst namelast customername recipientname sendername purchasername contactname shoppername
    buyername payername membername subscribername guestname ownername personname billingname shippingname
    billtoname shiptoname preferredname spousename childname authorname authordisplayname userdisplayname
    holder holdername cardholder accountholder nameoncard vorname nachname`,
  login: 'username userlogin customerlogin agentlogin loginid loginname hashedlogin',
  birthday: 'birthday birthdate dateofbirth dob geburtsdatum',
  ip: 'ip ipaddress ipaddr remotehost remoteaddress remoteaddr forwardedfor',
  account: `cardnumber cardno ccnumber maskednumber accountnumber routingnumber iban driverslicense driverslicence
    ssn socialsecuritynumber passportnumber nationalid fiscalcode codicefiscale cpf cvv cvc cvn securitycode
    giftcertificatecode giftcertificateid giftcardcode gcid accountcustomerid`,
  secret: `password passwd passwordhash passwordquestion passwordanswer securityanswer token secret apikey
    sessionid jsessionid dwsid orderviewcode userhandle`,
  giftMessage: 'giftmessage giftnote gifttext',
  street: `address address1 address2 address3 addr addressline addresslines street streetname streetnumber housenumber
    housename housenumberorname suite apartment postbox pobox strasse adresse direccion indirizzo`,
  place: 'city town postalcode postcode zip zipcode plz codepostal',
  email: 'email emails emailaddr emailaddress emailaddresses contactpointvalue',
  phone: `phone phones phonenumber phoneno telephone telephonenumber tel mobile mobilenumber mobileno cellphone
    fax faxnumber contactnumber smsnumber whatsapp whatsappnumber msisdn telefon telefono`,
  detail: 'companyname jobtitle taxnumber gender latitude longitude',
  staff: 'createdby updatedby modifiedby deletedby initiatedby',
  prose: 'addressid listname notes instructions text description comment comments reason eventmessage',
  identifier: `sku ean upc gtin isbn mpn version resourcestate productid itemid masterid variantid orderid orderno
    ordernumber invoiceno invoicenumber shipmentid shipmentno trackingnumber transactionid merchantid customerno
    customernumber customerid basketid couponcode promotionid campaignid pagetoken continuationtoken`,
};

/** Names that count only alone: `lastLogin` is a time, and `productName` is nobody's. */
export const WHOLE_NAMES: Names = {
  name: 'uidn prenom nom nombre apellido apellidos cognome',
  login: 'login upn',
  account: 'pan',
  secret: 'pwd sid cqcid',
  street: 'line1 line2',
  place: 'ort ville',
  email: 'mail',
  detail: 'name displayname first last company note taxid vatid vatnumber customer recipient sender contact',
  message: 'message',
  externalLogin: 'externalid',
  staff: 'user',
  prose: 'subject detail title objectid userid',
  identifier: 'id v type',
};

/** Last words that change nothing: `phone_mobile` is a phone, and `lastNameKana` a name. */
export const QUALIFIERS = /^(\d+|home|work|business|private|alt|kana|kanji|value|raw|old|new)$/;

/** Keys that only wrap a value or a record, which then goes by the name around it. */
export const WRAPPERS =
  /^(data|hits|content|results?|records?|rows?|values?|default|number|customattributes?)$/;

/** What a record is about, by the last words of its name. The first match counts. */
export const SUBJECTS = {
  store: /(^| )(stores?|store (address|info|details|search)|warehouses?)$/,
  gift: /(^| )gift ?(certificate|card)s?( (line ?)?items?| search)?$/,
  person:
    /(^| )(customers?|shoppers?|users?|members?|profiles?|address(es)?|contacts?|recipients?|senders?|registrants?|buyer|payer|billing|(ship|bill) to|card|product lists?|geo location|userinfo)( (info|details|search))?$/,
  thing:
    /(^| )(products?|(product|option|shipping) (line ?)?items?|methods?|categor(y|ies)|promotions?|organizations?|variation (values|attributes)|fault|status)$/,
} as const;

export type Subject = keyof typeof SUBJECTS;

/** Values of a `staff` field that name nobody. An API client goes by a UUID. */
export const NOBODY =
  /^(storefront|customer|system|anonymous|guest( user)?|registered|unknown|[0-9a-f-]{36}|a{30})$/i;

/** What stands in a path just before a login or the key of a custom object. */
export const BEFORE_PERSONAL_SEGMENT =
  /\/(?:dw\/data\/[^/]+|merchant\/\w+\/[^/]+\/organizations\/[^/]+)(?:\/roles\/[^/]+)?\/users\/(?!this\b)|\/passkey\/user\/|\/custom[_-]objects\/(?!v\d+\/organizations\/)[^/\s]+\//;
