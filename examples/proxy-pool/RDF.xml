<task id="through-proxies">
  <param id="site" default="http://127.0.0.1:8080"/>
  <param id="first" default="http://127.0.0.1:8888"/>
  <param id="second" default="socks5://127.0.0.1:1080"/>
  <http delay="100ms">
    <proxy url="${param.first}"/>
    <proxy url="${param.second}"/>
  </http>
  <filter id="list" in="${param.site}/">
    <page css="a.next@href"/>
    <rows css="ul.items li"/>
    <key id="name" css="a"/>
    <key id="url" css="a@href"/>
  </filter>
  <filter id="item" in="list.url">
    <key id="sku" css=".sku"/>
  </filter>
  <database url="sqlite:shop.db" table="items" hashcode="item.sku"/>
</task>
