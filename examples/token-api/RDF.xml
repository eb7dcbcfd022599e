<task id="orders">
  <param id="site" default="http://127.0.0.1:8080"/>
  <login url="${param.site}/token" body='{"key":"${env.ORDERS_KEY}"}' token="$.access_token"/>
  <filter id="order" in="${param.site}/orders">
    <page header="Link"/>
    <rows json="$[*]"/>
    <key id="id" json="$.id" type="integer"/>
    <key id="item" json="$.item"/>
    <key id="total" header="X-Total-Count" type="integer"/>
  </filter>
  <database url="sqlite:orders.db" table="orders" hashcode="order.id"/>
</task>
