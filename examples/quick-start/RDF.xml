<task id="shop">
  <param id="site" default="http://127.0.0.1:8080"/>
  <filter id="list" in="${param.site}/">
    <page css="a.next@href"/>
    <rows css="ul.items li"/>
    <key id="name" css="a"/>
    <key id="price" css=".price" type="number"/>
    <key id="_link" css="a@href"/>
  </filter>
  <filter id="item" in="list._link">
    <key id="sku" css=".sku"/>
    <key id="added" css="time" type="date"/>
  </filter>
  <database url="sqlite:shop.db" table="items" hashcode="item.sku"/>
</task>
