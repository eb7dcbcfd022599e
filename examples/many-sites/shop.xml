<fragment>
  <param id="site" default="http://127.0.0.1:8080"/>
  <param id="tax" default="0.2"/>
  <filter id="list">
    <rows css="li.item"/>
    <key id="name" css=".name" required="true"/>
    <key id="net" css=".price" type="number"/>
    <key id="gross" expr="$round(net * (1 + ${param.tax}), 2)"/>
  </filter>
  <database url="sqlite:shops.db" table="${param.shop}" hashcode="list.name"/>
</fragment>
