import { expect, test } from 'vitest';
import { marked, mask } from '../support/masking.js';

const START =
  '[2026-04-02 08:14:02.117 GMT] WARN PipelineCallServlet|2125550188|Sites-Shop-Site|Cart-Show|PipelineCall|aB3dE5gH7j custom []  ';

const PERSONAL = String.raw`
Mail to <«o'neill.pat+x@mail.example.co.uk»> bounced; copy to '«ÉLODIE@EXAMPLE.FR»'.
to=«a@b.example»,«jürgen@bücher.example»;«x_y@example.com»
GET /track?order=00012345&email=«pat%2Bx%40example.com»&zip=«EC1A+1BB»&lang=en
redirect=%2Flogin%3Femail%3D«pat%2540example.com»%26step%3D2
{"text":"first line\n«pat\u0040example.com»\tnext"}
お客様«taro@example.jp»に送信
Client «203.0.113.9», via «198.51.100.200»:8443 and /«192.0.2.44»:51234.
X-Forwarded-For: «203.0.113.9», «10.20.30.40»
lookup https://geo.example.com/json/«203.0.113.77» failed
from «2001:db8:85a3:0:0:8a2e:370:7334», [«2001:db8::1»]:443, ip:«fe80::1ff:fe23:4567:890a» and ::ffff:«203.0.113.5»
cards «4012888888881881», «5105-1051-0510-5100», «3714 496353 98431», «6011111111111117», «30569309025904», «2223003122003222».
cardNumber=«4000123412341234»&cvv=«737»&amount=12.50
SMS to «+447700900123» and «+33 6 39 98 12 34» and «+1 (415) 555-0133» and «+49 (0)30 23125 417» failed
Invalid number «(212) 555-0147», «212.555.0147», «1-800-555-0147», «020 7946 0958», «06 39 98 12 34», «090-5550-1234», «07700 900123»
phone=«4155550133» mobile: «0170 5550123» ok; call me on «4155550134» today; phone number «2125550147» is invalid
dwfrm_billing_addressFields_firstName=«Mary+Ann»&dwfrm_billing_addressFields_address1=«12+High+St»&dwfrm_billing_addressFields_country=GB
Address{firstName=«Mary Ann», lastName=«van der Berg», address1=«12 rue des Lilas», city=«Le Mans», postalCode=«72000», country=FR}
firstName=«Mary» lastName=«O'Neill» status=failed
First Name: «Mary», Last Name: «Berg», Date of birth: «1980-02-29», Postal code: «EC1A 1BB»
body={\"first_name\":\"«J\\u00fcrgen»\",\"phone\":\"«030 1234»\",\"sku\":\"A-1\"}
{ firstName: '«Pat»', lastName: '«O\'Neill»', qty: 2 }
{"customer":{"id":"7","name":"«Pat Berg»"},"product":{"name":"Berg Jacket"},"store":{"city":"Leeds"}}
<ns:FirstName>«Pat»</ns:FirstName><PostalCode>«72000»</PostalCode><Sku>A-1</Sku><custom-attribute attribute-id="lastName">«Berg»</custom-attribute>
Cookie: sid=«Xy12abCDef34GHij56klMN78opQR90stUV»; dwsecuretoken_0a1b2c=«Zm9vYmFyMTIz==»; dwanonymous_0a1b2c=«abXk2lHkXw2mrkRx»; dw_dnt=0
Authorization: Basic «dXNlcjpwYXNzd29yZDEyMw==» and Bearer «9f8e7d6c5b4a39281706f5e4d3c2b1a0»
csrf_token=«AbCdEf123456_-xyz=»&access_token=«0a1b2c3d4e5f» refresh_token: «q1w2e3r4t5y6»
Session ID: «kJ8sLq02mZx7Vb1nC5tYh3Rw9» expired
[DW-SEC] (User: '«pberg»' (Sites), IP: «192.0.2.7» [LOGIN] : logged in.)
duplicate login "«pberg77»" in line 4; login=«pberg77» locked
uido:ecom::upn:«pat@example.com»::uidn:«Pat Berg»::gcid:abk0lHkXw2
{"name":"«Pat Berg»","email":"«pat@example.com»"} customer=«Pat Berg», customer=00041207, recipient: «Jo Berg»
reset token «f3a9c1d27b6e4f08a5d3». Dropped session «kJ8sLq02mZx7Vb1nC5tYh3Rw9==» of a guest
Could not geocode address '«48 Elm Rd, Ely»' with postal code "«CB7 4AA»" for customer '«Pat Berg»', lastName: «de la Cruz»
firstName => "«Abel»", 'last_name' => '«Tasman»'
payload=%7B%22lastName%22%3A%22«Berg+Lund»%22%2C%22sku%22%3A%22A1%22%7D&next=%2Fpay%3FfirstName%3D«Ngozi»%26step%3D2
{"addressLines":["«1 Elm St»", "«Flat 2»"],"phone":{"number":"«6175550146»"},"order":{"number":"6175550146"}}
card number «4111 1111 1111 1112» is mistyped, «4111.1111.1111.1111» is not; SMS for «0044 7700 900123»
GET /s/-/dw/data/v25_6/users/«pberg» returned 404`;

const HARMLESS = String.raw`
at app_custom/cartridge/scripts/email.js:77 (sendEmail) at address.js:12:5 at phone.ds:1234
Could not send email: connection refused. Invalid password: too short. Login: failed. Token: expired
Missing address: null, firstName: undefined, phone: required, city: must not be empty
platform version 25.6.0.41, Version: 24.10.0.3, core-25.6.0.41.jar, Chrome/126.0.0.0, v1.2.3.4, 1.2.3.4.5, 127.0.0.1
lodash@4.17.21, @salesforce/pwa-kit, logo@2x.png, hero@3x.webp, java.lang.Object@5f3a91c2, user@localhost
Order 4000001234567899 placed at 1773066125331, EAN 4006381333931, UPC 012345678905, invoice 0000451200087
took 00:00:01.250 on 09/03/2026 14:22:05 +0100, 2026-03-09T14:22:05+01:00, 09-03-2026 14:22, 01.02.2026 10 times
SKU 415-555-0190, total +1234567.89, sizes 100 200 300, ratio 0.4111111111111111, 1,234,567.89
trace e3b98a4d-4111-1111-1111-6e43033f66ba, mac 00:1a:2b:3c:4d:5e, std::vector, a::b, Foo::bar1
Basic authentication failed; Bearer token missing; name=Checkout gender=women note: retry capacity=12
{"productName":"Charlotte Dress","name":"Ground","emailSent":true,"lastLogin":"2026-03-01","nextPageToken":"abc123"}
token expirationTime=1773066125 token validationFailed, session invalidated, customer: Unknown
Unexpected token '<', cannot read property "email" of product 'Berg Coat', missing field 'city', call failed for 00012345
service call 1773066125331 ended; customerNo=00041207 orderNo: 00018342 SessionID: eeMSHT3IWi`;

test.each([...PERSONAL.trim().split('\n'), ...HARMLESS.trim().split('\n')])('%s', async (line) => {
  const { plain, masked } = marked(`${START}${line}\r\n`);
  const result = await mask(plain, { kind: 'log' });
  expect(result).toMatch(masked);
  expect(Buffer.byteLength(result)).toBe(Buffer.byteLength(plain));
});
