<task id="archived-shop">
  <param id="site" default="http://127.0.0.1:8080"/>
  <http archive="30d"/>
  <filter id="list" in="${param.site}/">
    <page css="a.next@href"/>
    <rows css="ul.items li"/>
    <key id="_link" css="a@href"/>
  </filter>
  <filter id="item" in="list._link">
    <key id="sku" css=".sku"/>
    <!-- <key id="added" css="time" type="day"/> -->
  </filter>
  <database url="sqlite:shop.db" table="items" hashcode="item.sku"/>
</task>
